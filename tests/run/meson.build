if not is_variable('layer_harness') or not have_gl_preload
  subdir_done()
endif
run_egl_dep = dependency('egl', required: false, include_type: 'system')
run_x11_dep = dependency('x11', required: false, include_type: 'system')
if not (run_egl_dep.found() and run_x11_dep.found())
  subdir_done()
endif

run_game_deps = [run_egl_dep, run_x11_dep, libc_deps]
linked_game = executable('linked-game', 'game.c', dependencies: [passclock_dep, run_game_deps])
unmodified_game = executable(
  'unmodified-game',
  'game.c',
  c_args: '-DPCLK_DISABLE',
  include_directories: public_include,
  dependencies: run_game_deps,
)
test(
  'run-captures',
  with_display,
  args: [
    'x11',
    executable('test-run-captures', 'test_captures.c', dependencies: [test_dep, cli_dep], link_with: layer_harness),
  ],
  env: {
    'PASSCLOCK_CLI': passclock_cli.full_path(),
    'LINKED_GAME': linked_game.full_path(),
    'UNMODIFIED_GAME': unmodified_game.full_path(),
    'LP_NUM_THREADS': '0',
  },
  depends: [passclock_cli, inject_library, linked_game, unmodified_game],
  timeout: 300,
)
