if not have_inject
  subdir_done()
endif

test(
  'inject-labels',
  executable('test-inject-labels', 'test_labels.c', '../../inject/labels.c', dependencies: test_dep),
)

layer_glslang = find_program('glslangValidator', required: false)
if not (have_layer and sdl2_dep.found() and layer_glslang.found())
  subdir_done()
endif

subdir('game')
mock_layers = []
foreach name, extensions : {
  'newer_commands': '',
  'spy': '',
  'queue_lock': '{"name": "VK_KHR_internally_synchronized_queues", "spec_version": "1"}',
}
  mock_layer = shared_module(
    'layer-' + name,
    name + '.c',
    'mock_layer.c',
    include_directories: private_include,
    dependencies: [vulkan_headers_dep, libc_deps, cc.find_library('dl', required: false)],
    gnu_symbol_visibility: 'hidden',
  )
  configure_file(
    input: 'mock_layer.json.in',
    output: name + '.json',
    configuration: {'NAME': name, 'LIBRARY': mock_layer.full_path(), 'EXTENSIONS': extensions},
  )
  mock_layers += mock_layer
endforeach
proc_probe = executable('layer-proc-probe', 'proc_probe.c', dependencies: vulkan_dep)

layer_environment = {
  'PASSCLOCK_CLI': passclock_cli.full_path(),
  'GAME': layer_games['layer-game'].full_path(),
  'GAME_SHARED': layer_games['layer-game-shared'].full_path(),
  'GAME_STATIC': layer_games['layer-game-static'].full_path(),
  'SPY_DIRECTORY': meson.current_build_dir(),
  'PROC_PROBE': proc_probe.full_path(),
  'VULKAN_HEADER': vulkan_dep.get_variable('includedir', default_value: '/usr/include') / 'vulkan/vulkan_core.h',
  'TSAN_OPTIONS': tsan_options,
  'BUILD_ROOT': meson.global_build_root(),
  'PREFIX': get_option('prefix'),
  'BINDIR': get_option('bindir'),
  'LP_NUM_THREADS': '1',
}
layer_programs = [passclock_cli, inject_library, mock_layers, proc_probe]
foreach name, game : layer_games
  layer_programs += game
endforeach

foreach name, sample : sample_programs
  layer_environment += {name.underscorify().to_upper(): sample.full_path()}
  layer_programs += sample
endforeach

# Each test, and the displays that it runs on.
layer_tests = {
  'run': ['x11'],
  'passes': ['x11'],
  'overlay': ['x11', 'wayland'],
  'programs': ['x11', 'wayland'],
  'proc_addresses': ['x11'],
  'threads': ['x11'],
}

layer_harness = static_library('layer-harness', 'harness.c', dependencies: [test_dep, cli_dep])
foreach name, displays : layer_tests
  program = executable(
    'test-layer-' + name,
    'test_@0@.c'.format(name),
    dependencies: [test_dep, cli_dep, vulkan_headers_dep],
    link_with: layer_harness,
  )
  foreach display : displays
    suites = ['layer']
    suites += name == 'threads' ? 'races' : []
    suites += display == 'wayland' ? 'layer-wayland' : []
    test(
      'layer-@0@-@1@'.format(name, display),
      with_display,
      args: [display, program],
      env: layer_environment,
      depends: layer_programs,
      suite: suites,
      timeout: 300,
    )
  endforeach
endforeach
