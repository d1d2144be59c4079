fake_gpu_library = static_library(
  'passclock-test-gpu',
  files('fake.c', 'metrics.c', 'fixture.c', 'suite.c', 'list_suite.c'),
  dependencies: test_dep,
)
foreach name : ['summary', 'fake_suite', 'fake_lists', 'registry', 'random_frames', 'races', 'strategy']
  test(
    'gpu-' + name,
    executable(name + '_test', name + '_test.c', link_with: fake_gpu_library, dependencies: test_dep),
    suite: name == 'races' ? ['gpu', 'races'] : 'gpu',
  )
endforeach
if have_cli
  test(
    'gpu-shaders',
    executable('shaders_test', 'shaders_test.c', link_with: fake_gpu_library, dependencies: [test_dep, cli_dep]),
    suite: 'gpu',
  )
endif
