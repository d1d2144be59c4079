#ifndef PCLK_TESTS_CORE_COMMA_LOCALE_H
#define PCLK_TESTS_CORE_COMMA_LOCALE_H

/* A shell command that compiles the locale ./comma, with a decimal comma. A whole locale would take
 * seconds. localedef exits with 1 for the categories that are left out. */
#define CREATE_COMMA_LOCALE                                                          \
    "printf 'LC_NUMERIC\\ndecimal_point \",\"\\ngrouping -1\\nEND LC_NUMERIC\\n' | " \
    "localedef -c --quiet ./comma; test -f comma/LC_NUMERIC"

#endif
