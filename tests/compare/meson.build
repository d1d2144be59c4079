compare_environment = {
  'PASSCLOCK_CLI': passclock_cli.full_path(),
  'PASSCLOCK_PROBE': meson.current_source_dir() / 'probe.js',
}
compare_tests = {}
foreach name : ['compare', 'gate', 'shaders', 'simulation']
  program = executable(
    'test-' + name,
    name + '.c',
    'fixture.c',
    'workload.c',
    dependencies: [test_dep, cli_dep],
  )
  compare_tests += {name: program}
  test(
    'compare-' + name,
    program,
    env: compare_environment,
    depends: passclock_cli,
    suite: name == 'simulation' ? ['long'] : [],
    timeout: 600,
  )
endforeach

test(
  'compare-html',
  compare_tests['compare'],
  env: compare_environment + long_environment,
  depends: passclock_cli,
  kwargs: long_test,
)
