overlay_example_dep = declare_dependency(
  link_with: static_library('passclock-test-overlay', 'example.c', dependencies: test_dep),
  dependencies: test_dep,
)
test('overlay layout', executable('test-layout', 'test_layout.c', dependencies: overlay_example_dep))
test('overlay paint', executable('test-paint', 'test_paint.c', dependencies: overlay_example_dep))
test('cause labels', executable('test-cause-labels', 'test_causes.c', dependencies: test_dep))
