if not have_stacks_watcher
  subdir_done()
endif
stacks_test_deps = [test_dep, stacks_watcher_dep]
test('stacks-analysis', executable('test-stacks-analysis', 'test_analysis.c', dependencies: stacks_test_deps))

stacks_objcopy = find_program('objcopy', required: false)
if meson.is_cross_build() or not stacks_objcopy.found()
  subdir_done()
endif

test('thread-state', executable('test-thread-state', 'test_thread_state.c', dependencies: test_dep))

# As a shipped game is built, whatever this build's options are.
stacks_game_args = ['-O2', '-fomit-frame-pointer', '-fno-optimize-sibling-calls']
stacks_game = executable(
  'stacks-game',
  'game.c',
  'game_interference.c',
  'game_stalls.c',
  c_args: cc.get_supported_arguments(stacks_game_args),
  dependencies: [stacks_client_dep, cc.find_library('dl', required: false)],
)
stacks_plugin = shared_module(
  'stacks-plugin',
  'plugin.c',
  c_args: cc.get_supported_arguments(stacks_game_args, '-fno-omit-frame-pointer'),
  link_args: '-Wl,--build-id',
)
stacks_live_test = executable('test-stacks-live', 'test_live.c', dependencies: stacks_test_deps)
stacks_environment = {
  'STACKS_GAME': stacks_game.full_path(),
  'STACKS_PLUGIN': stacks_plugin.full_path(),
}
test('stacks-live', stacks_live_test, env: stacks_environment, depends: [stacks_game, stacks_plugin], timeout: 300)
test(
  'stacks-live-long',
  stacks_live_test,
  env: stacks_environment + long_environment,
  depends: [stacks_game, stacks_plugin],
  kwargs: long_test,
)

if not is_variable('layer_harness')
  subdir_done()
endif
stacks_linked_game = executable(
  'stacks-linked-game',
  'linked_game.c',
  c_args: cc.get_supported_arguments(stacks_game_args),
  dependencies: [passclock_dep, libc_deps],
)
test(
  'stacks-causes',
  executable('test-stacks-causes', 'test_causes.c', dependencies: [test_dep, cli_dep], link_with: layer_harness),
  env: {'PASSCLOCK_CLI': passclock_cli.full_path(), 'LINKED_GAME': stacks_linked_game.full_path()},
  depends: [passclock_cli, inject_library, stacks_linked_game],
  timeout: 300,
)
