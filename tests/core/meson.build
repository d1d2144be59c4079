fixture_dep = declare_dependency(
  link_with: static_library('passclock-test-fixture', 'fixture.c', dependencies: test_dep),
  dependencies: test_dep,
)

foreach name : [
  'causes',
  'commands',
  'frames',
  'hitches',
  'limits',
  'logs',
  'periods',
  'properties',
  'races',
  'result_sources',
  'scopes',
  'structures',
  'text',
  'verdict',
]
  program = executable('test-' + name, 'test_@0@.c'.format(name), dependencies: fixture_dep)
  test(name, program, suite: name in ['races', 'structures'] ? ['core', 'races'] : 'core', timeout: 300)
endforeach

if on_linux
  frame_path_test = executable(
    'test-frame-path',
    'test_frame_path.c',
    dependencies: fixture_dep,
    link_args: '-Wl,--wrap=mmap,--wrap=mmap64,--wrap=write,--wrap=read,--wrap=pthread_mutex_lock',
  )
  test('frame-path', frame_path_test, suite: 'core', timeout: 300)
  test('frame-path-long', frame_path_test, env: long_environment, kwargs: long_test)
endif

test(
  'disabled',
  executable(
    'test-disabled',
    'test_disabled.c',
    c_args: '-DPCLK_DISABLE',
    include_directories: public_include,
    dependencies: cmocka_dep,
  ),
  suite: 'core',
)

if add_languages('cpp', required: false, native: false)
  test(
    'c++',
    executable(
      'test-cpp',
      'test_cpp.cpp',
      dependencies: [passclock_dep, cmocka_dep],
      link_args: on_windows ? ['-static-libgcc', '-static-libstdc++'] : [],
      cpp_args: cpp23_args,
    ),
    suite: 'core',
  )
endif

if have_functions
  instrumented = static_library('instrumented', 'instrumented.c', dependencies: functions_dep)
  test(
    'functions',
    executable(
      'test-functions',
      'test_functions.c',
      link_with: [instrumented, functions_library],
      dependencies: [passclock_dep, cmocka_dep],
      pie: true,
    ),
    suite: 'core',
  )
endif
