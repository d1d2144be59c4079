if not (have_inject and have_gl_preload and have_layer)
  subdir_done()
endif

activity_sources = []
foreach name : [
  'gl/compiles',
  'gl/shaders',
  'gl/share_groups',
  'gl/texel_sizes',
  'labels',
  'shader_identity',
  'transfers',
  'vulkan/shaders',
  'vulkan/table',
]
  activity_sources += '../../inject/@0@.c'.format(name)
endforeach
test(
  'hook-activities',
  executable('test-hook-activities', 'test_activities.c', activity_sources, dependencies: [test_dep, glad_dep, vulkan_headers_dep]),
)

stutter_gl_dep = dependency('gl', required: false)
stutter_x11_dep = dependency('x11', required: false)
if not (is_variable('layer_game_library') and have_stacks_watcher)
  subdir_done()
elif meson.is_cross_build() or not (stutter_gl_dep.found() and stutter_x11_dep.found())
  subdir_done()
endif

stutter_shaders = []
foreach name : ['noise.frag', 'triangle.vert']
  stutter_shaders += custom_target(
    input: name,
    output: name + '.h',
    command: [layer_glslang, '--quiet', '-V', '--vn', name.underscorify(), '-o', '@OUTPUT@', '@INPUT@'],
  )
endforeach

# As a shipped game is built, whatever this build's options are.
stutter_args = cc.get_supported_arguments('-O2', '-fomit-frame-pointer', '-fno-optimize-sibling-calls')
stutter_deps = [layer_game_deps, stutter_gl_dep, stutter_x11_dep]
stutter_library = static_library(
  'stutter-game-engine',
  'gl.c',
  'stalls.c',
  'vulkan.c',
  stutter_shaders,
  c_args: stutter_args,
  include_directories: private_include,
  dependencies: stutter_deps,
)

stutter_games = {}
foreach name, profiler_dep : {
  'stutter-game': declare_dependency(compile_args: '-DPCLK_DISABLE'),
  'stutter-game-linked': passclock_dep,
}
  stutter_games += {
    name: executable(
      name,
      'main.c',
      c_args: stutter_args,
      include_directories: private_include,
      dependencies: [profiler_dep, stutter_deps],
      link_with: [stutter_library, layer_game_library],
    ),
  }
endforeach

score_causes = find_program('score-causes.py')
foreach api : ['gl', 'vulkan']
  arguments = ['x11', score_causes.full_path(), passclock_cli]
  options = {'env': {'TSAN_OPTIONS': tsan_options}, 'depends': inject_library}
  test(
    'stutter-' + api,
    with_display,
    args: arguments + [stutter_games['stutter-game'], api, 'subset'],
    kwargs: options + {'timeout': 300},
  )
  test(
    'stutter-linked-' + api,
    with_display,
    args: arguments + [stutter_games['stutter-game-linked'], api, 'linked'],
    kwargs: options + {'timeout': 300},
  )
  test(
    'stutter-matrix-' + api,
    with_display,
    args: arguments + [stutter_games['stutter-game'], api, 'matrix'],
    kwargs: options + long_test + {'is_parallel': false},
  )
endforeach
