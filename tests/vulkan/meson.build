if not have_vulkan
  subdir_done()
endif

# The source is validate's, but it is compiled again because the CLI may be disabled.
bootstrap_directory = meson.project_source_root() / 'cli/validate/bootstrap'
vulkan_bootstrap_dep = declare_dependency(
  link_with: static_library(
    'passclock-vulkan-bootstrap',
    bootstrap_directory / 'context.c',
    bootstrap_directory / 'objects.c',
    bootstrap_directory / 'swapchain.c',
    include_directories: private_include,
    dependencies: vulkan_headers_dep,
  ),
  include_directories: private_include,
  dependencies: vulkan_dep,
)

headless_vk_dep = declare_dependency(
  link_with: static_library(
    'passclock-test-vulkan',
    'headless.c',
    dependencies: [test_dep, vulkan_bootstrap_dep],
  ),
  dependencies: [test_dep, vulkan_bootstrap_dep],
)

workload_shaders = []
foreach stage : ['vert', 'frag', 'comp']
  workload_shaders += custom_target(
    input: 'workload.' + stage,
    output: 'workload_@0@.h'.format(stage),
    command: [glslang, '--quiet', '-V', '--vn', 'workload_' + stage, '-o', '@OUTPUT@', '@INPUT@'],
  )
endforeach
vulkan_game_dep = declare_dependency(
  link_with: static_library(
    'passclock-test-vulkan-game',
    workload_shaders,
    files('../gpu/list_suite.c', '../gpu/metrics.c', '../gpu/suite.c'),
    files('game.c', 'workload.c', 'mock_driver.c'),
    dependencies: headless_vk_dep,
  ),
  dependencies: headless_vk_dep,
)

one_rasteriser = ['LP_NUM_THREADS=1']
tsan_options = 'suppressions="@0@"'.format(meson.current_source_dir() / 'tsan.supp')
test(
  'vulkan-threads',
  executable('threads_test', 'threads_test.c', dependencies: vulkan_game_dep),
  env: one_rasteriser + ['TSAN_OPTIONS=' + tsan_options],
  suite: ['vulkan', 'races'],
  timeout: 180,
)
foreach name : ['devices', 'lists', 'overlay', 'recording', 'submits', 'suite']
  program = executable(name + '_test', name + '_test.c', dependencies: vulkan_game_dep)
  test('vulkan-' + name, program, env: one_rasteriser, suite: 'vulkan', timeout: 180)
  if name == 'suite'
    test(
      'vulkan-timing',
      program,
      args: 'timing',
      env: one_rasteriser,
      suite: 'timing',
      timeout: 120,
    )
  endif
endforeach
