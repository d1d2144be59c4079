if not is_variable('injected_dep')
  subdir_done()
endif

gl_shader_games = {}
foreach name, arguments : {'linked': [], 'plain': ['-DPCLK_DISABLE']}
  gl_shader_games += {
    name: executable('gl-game-' + name, 'game.c', c_args: arguments, dependencies: headless_gl_dep),
  }
endforeach
test(
  'shaders-gl',
  executable('test-shaders-gl', 'test_shaders.c', dependencies: injected_dep),
  env: gl_test_environment + {
    'PASSCLOCK_CLI': passclock_cli.full_path(),
    'GAME': gl_shader_games['plain'].full_path(),
    'LINKED_GAME': gl_shader_games['linked'].full_path(),
  },
  depends: [passclock_cli, inject_library, gl_shader_games['plain'], gl_shader_games['linked']],
  timeout: 180,
)
