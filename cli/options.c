#include "cli/options.h"

#include <getopt.h>
#include <stdio.h>

static bool store_value(const cli_option *option)
{
    if (option->flag)
        *option->flag = true;
    else if (option->text)
        *option->text = optarg;
    else if (option->commands)
        pclk_text_printf(option->commands, "%s%s", option->commands->length ? "; " : "", optarg);
    else
        return cli_parse_number(option->name, optarg, option->min, option->max, option->number);
    return true;
}

int cli_parse_options(int argc, char **argv, const char *usage, const char *short_options,
                      const cli_option options[static CLI_MAX_OPTIONS])
{
    /* getopt_long returns an option's short name or, without one, its index in this array. */
    struct option known[CLI_MAX_OPTIONS + 2] = {{"help", no_argument, nullptr, 'h'}};
    for (int i = 0; i < CLI_MAX_OPTIONS && options[i].name; i++)
        known[i + 1] = (struct option){options[i].name + 2, !options[i].flag, nullptr,
                                       options[i].short_name ? options[i].short_name : i + 1};
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, short_options, known, nullptr)) != -1;) {
        const char *argument = argv[optind - 1], short_option[] = {'-', (char)optopt, '\0'};
        if (code == 'h')
            return fputs(usage, stdout) < 0 ? CLI_EXIT_BAD_INPUT : CLI_EXIT_OK;
        if (code == ':')
            return cli_fail("%s needs a value, but '%s' is the last argument", argument, argument);
        if (code == '?')
            return cli_fail("unknown option '%s'; try 'passclock %s --help'",
                            optopt > CLI_MAX_OPTIONS ? short_option : argument, argv[0]);
        for (int i = 0; known[i + 1].name; i++)
            if (known[i + 1].val == code && !store_value(&options[i]))
                return CLI_EXIT_BAD_INPUT;
    }
    return CLI_OPTIONS_PARSED;
}
