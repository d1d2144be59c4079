install_data('../LICENSE', install_dir: get_option('datadir') / 'doc/passclock')

# The CMake package resolves paths relative to its own location, so an installed tree can be moved.
foreach name : ['passclock-config.cmake', 'passclock-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: {
      'VERSION': meson.project_version(),
      'POINTER_SIZE': cc.sizeof('void *'),
      'LIBDIR': get_option('prefix') / get_option('libdir'),
      'BINDIR': get_option('prefix') / get_option('bindir'),
      'INCLUDEDIR': get_option('prefix') / get_option('includedir'),
    },
    install_dir: get_option('libdir') / 'cmake/passclock',
  )
endforeach

if not have_cli
  subdir_done()
endif

install_data(
  'passclock.bash',
  rename: 'passclock',
  install_dir: get_option('datadir') / 'bash-completion/completions',
)
if meson.can_run_host_binaries()
  custom_target(
    input: 'passclock.1.in',
    output: 'passclock.1',
    command: [find_program('make-man-page.py'), '@INPUT@', '@OUTPUT@', passclock_cli],
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif
