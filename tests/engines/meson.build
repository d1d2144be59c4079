test(
  'engine-patterns',
  executable('test-engine-patterns', 'test_patterns.c', 'simulation.c', dependencies: test_dep),
  suite: 'core',
)

# ThreadSanitizer cannot follow a fiber to another thread.
if on_linux and get_option('b_sanitize') != 'thread'
  test(
    'engine-linked',
    executable('test-engine-linked', 'test_linked.c', dependencies: fixture_dep),
    suite: 'core',
    timeout: 120,
  )
endif

if not (have_cli and have_inject and have_gl_preload and have_headless_gl)
  subdir_done()
endif

engine_game = executable('game', 'game.c', dependencies: headless_gl_dep)
test(
  'engine-programs',
  executable(
    'test-engine-programs',
    'test_programs.c',
    '../layer/harness.c',
    dependencies: [test_dep, cli_dep],
  ),
  env: gl_test_environment + {
    'PASSCLOCK_CLI': passclock_cli.full_path(),
    'GAME': engine_game.full_path(),
  },
  depends: [passclock_cli, inject_library, engine_game],
  suite: 'timing',
  timeout: 180,
)
