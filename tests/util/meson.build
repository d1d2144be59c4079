test(
  'containers',
  executable('test-containers', 'test_containers.c', dependencies: test_dep),
  suite: ['util', 'races'],
  timeout: 300,
)
