live_game = executable('live-game', 'game.c', dependencies: passclock_dep)
test(
  'live',
  executable('test-live', 'test_live.c', dependencies: [test_dep, cli_dep]),
  env: {'PASSCLOCK_CLI': passclock_cli.full_path(), 'LIVE_GAME': live_game.full_path()},
  depends: [passclock_cli, live_game],
  suite: 'cli',
  is_parallel: false, # it looks for "the only game"
  timeout: 120,
)
