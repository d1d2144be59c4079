yajl_dep = dependency('yajl', required: wants['cli'], include_type: 'system')
csv_dep = cc.find_library('csv', has_headers: 'csv.h', required: wants['cli'])
curses_dep = dependency('ncursesw', required: wants['cli'], include_type: 'system')
have_cli = on_linux and yajl_dep.found() and csv_dep.found() and curses_dep.found()
if not have_cli
  subdir_done()
endif

# Each subdirectory adds its sources and dependencies.
cli_sources = files('cli.c', 'options.c')
cli_deps = [inner_dep, yajl_dep, csv_dep]
subdir('import')
subdir('html')
subdir('report')
subdir('compare')
subdir('live')
subdir('stacks')
subdir('run')
subdir('validate')

cli_library = static_library('passclock-cli', cli_sources, dependencies: cli_deps)
cli_dep = declare_dependency(link_with: cli_library, dependencies: cli_deps)
passclock_cli = executable('passclock', 'main.c', dependencies: cli_dep, install: true)
