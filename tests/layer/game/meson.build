layer_shaders = []
foreach name : ['cover.vert', 'empty.comp', 'transform.vert']
  layer_shaders += custom_target(
    input: name,
    output: name + '.h',
    command: [layer_glslang, '--quiet', '-V', '--vn', name.underscorify(), '-o', '@OUTPUT@', '@INPUT@'],
  )
endforeach
foreach name, cost : {'cheap_frag': '1', 'costly_frag': '12'}
  layer_shaders += custom_target(
    input: 'iterate.frag',
    output: name + '.h',
    command: [layer_glslang, '--quiet', '-V', '-DCOST=' + cost, '--vn', name, '-o', '@OUTPUT@', '@INPUT@'],
  )
endforeach

layer_game_deps = [sdl2_dep, vulkan_bootstrap_dep, libc_deps]
layer_game_library = static_library(
  'layer-game-engine',
  'scenes.c',
  'test_device.c',
  'submitters.c',
  'renderer.c',
  'window.c',
  layer_shaders,
  include_directories: private_include,
  dependencies: layer_game_deps,
)

layer_games = {}
foreach name, profiler_dep : {
  'layer-game': declare_dependency(
    compile_args: '-DPCLK_DISABLE',
    include_directories: public_include,
  ),
  'layer-game-shared': passclock_dep,
  'layer-game-static': inner_dep,
}
  layer_games += {
    name: executable(
      name,
      'main.c',
      dependencies: [profiler_dep, layer_game_deps],
      link_with: layer_game_library,
      export_dynamic: name == 'layer-game',
    ),
  }
endforeach
