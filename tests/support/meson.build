support_library = static_library(
  'passclock-test-support',
  'support.c',
  on_windows ? 'windows.c' : 'linux.c',
  dependencies: [inner_dep, cmocka_dep],
)
test_dep = declare_dependency(
  link_with: support_library,
  link_args: on_windows ? ['-static', '-pthread'] : [],
  dependencies: [inner_dep, cmocka_dep],
)
with_display = find_program('with-display')
