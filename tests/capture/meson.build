capture_support = static_library(
  'capture-test-support',
  'capture_support.c',
  dependencies: [test_dep, cli_dep],
)
capture_env = {
  'PASSCLOCK_CLI': passclock_cli.full_path(),
  'FORMAT_1_CAPTURE': meson.current_source_dir() / 'format-1.jsonl',
}
foreach name : [
  'decimal',
  'json',
  'limits',
  'round_trip',
  'report',
  'trace_layout',
  'bad_input',
  'large_input',
  'recording',
]
  program = executable(
    'capture_' + name,
    name + '_test.c',
    link_with: capture_support,
    dependencies: [test_dep, cli_dep],
  )
  capture_test = {'env': capture_env, 'depends': passclock_cli, 'timeout': 300}
  test('capture_' + name, program, suite: 'capture', kwargs: capture_test)
  if name == 'recording'
    test('capture_recording_long', program, args: 'long', suite: 'long', kwargs: capture_test)
  endif
endforeach
