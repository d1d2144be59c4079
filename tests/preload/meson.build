if not have_inject or not have_gl_preload or not have_headless_gl
  subdir_done()
endif

dl_dep = cc.find_library('dl', required: false)
preload_game = executable('game', 'game.c', dependencies: headless_gl_dep)
preload_probe = executable('probe', 'probe.c', dependencies: dl_dep)
other_preload = shared_library('other-preload', 'other_preload.c', dependencies: dl_dep)
injected_dep = declare_dependency(
  link_with: static_library(
    'passclock-test-injected',
    'injected.c',
    '../samples/sample_run.c',
    dependencies: test_dep,
  ),
  dependencies: test_dep,
)

preload_targets = [passclock_cli, inject_library, preload_game, preload_probe, other_preload]
preload_environment = gl_test_environment + {
  'PASSCLOCK_CLI': passclock_cli.full_path(),
  'GAME': preload_game.full_path(),
  'PROBE': preload_probe.full_path(),
  'OTHER_PRELOAD': other_preload.full_path(),
}
if get_option('b_sanitize') != 'none'
  preload_environment += {'IS_SANITIZED': '1'}
endif

test(
  'pass-names',
  executable(
    'test-pass-names',
    'test_names.c',
    '../../inject/labels.c',
    '../../inject/target_name.c',
    dependencies: test_dep,
  ),
)
test(
  'preload-passes',
  executable('test-preload-passes', 'test_passes.c', dependencies: injected_dep),
  env: preload_environment,
  depends: preload_targets,
  timeout: 180,
)
test(
  'preload-programs',
  with_display,
  args: ['x11', executable('test-preload-programs', 'test_programs.c', dependencies: injected_dep)],
  env: preload_environment,
  depends: preload_targets,
  timeout: 180,
)

subdir('loading')

if is_variable('mock_layers')
  test(
    'layer-search-path',
    with_display,
    args: ['x11', executable('test-layer-search-path', 'test_layer_path.c', dependencies: injected_dep)],
    env: preload_environment + {
      'LAYER_GAME': layer_games['layer-game'].full_path(),
      'SPY_MANIFEST': meson.project_build_root() / 'tests/layer/spy.json',
    },
    depends: [passclock_cli, inject_library, mock_layers, layer_games['layer-game']],
    suite: 'layer',
    timeout: 180,
  )
endif
