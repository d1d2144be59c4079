dw_dep = dependency('libdw', required: get_option('functions'), include_type: 'system')
have_functions = on_linux and dw_dep.found()
if not have_functions
  subdir_done()
endif

functions_library = library(
  'passclock-functions',
  'hooks.c',
  dependencies: [passclock_dep, dw_dep, libc_deps],
  gnu_symbol_visibility: 'hidden',
  link_args: guest_link_args,
  version: meson.project_version(),
  install: true,
)
functions_dep = declare_dependency(
  link_with: functions_library,
  compile_args: '-finstrument-functions',
  dependencies: passclock_dep,
)
meson.override_dependency('passclock-functions', functions_dep)
pkgconfig.generate(
  functions_library,
  description: 'Times every function of a program for passclock',
  requires: passclock_library,
  extra_cflags: '-finstrument-functions',
)
