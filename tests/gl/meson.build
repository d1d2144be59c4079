egl_dep = dependency('egl', required: false, include_type: 'system')
have_headless_gl = have_gl and egl_dep.found()
if not have_headless_gl
  subdir_done()
endif

headless_gl_dep = declare_dependency(
  link_with: static_library(
    'passclock-test-gl',
    'headless.c',
    'scene.c',
    'workload.c',
    '../gpu/metrics.c',
    dependencies: [test_dep, glad_dep, egl_dep],
  ),
  dependencies: [test_dep, glad_dep, egl_dep],
)

# One rasteriser thread leaves a core for the test, and makes llvmpipe's times steady.
gl_test_environment = {'LP_NUM_THREADS': '1'}
foreach name : ['patterns', 'faults']
  test(
    'gl-' + name,
    executable('test-gl-' + name, 'test_@0@.c'.format(name), dependencies: headless_gl_dep),
    env: gl_test_environment,
    timeout: 120,
  )
endforeach

gl_suite = executable('test-gl-suite', 'test_suite.c', '../gpu/suite.c', dependencies: headless_gl_dep)
test('gl-suite', gl_suite, env: gl_test_environment, timeout: 120)
test(
  'gl-suite-timing',
  gl_suite,
  args: 'timing',
  env: gl_test_environment,
  suite: 'timing',
  timeout: 120,
)

if have_cli and have_inject and have_gl_preload
  fence_games = {}
  foreach name, arguments : {'linked': [], 'plain': ['-DPCLK_DISABLE']}
    fence_games += {
      name: executable(
        'fence-game-' + name,
        'fence_game.c',
        'fence_probe.c',
        c_args: arguments,
        dependencies: [headless_gl_dep, cc.find_library('dl', required: false)],
        export_dynamic: true,
      ),
    }
  endforeach
  test(
    'gl-fence-guard',
    executable('test-gl-fence-guard', 'test_fence_guard.c', dependencies: test_dep),
    env: gl_test_environment + {
      'PASSCLOCK_CLI': passclock_cli.full_path(),
      'LINKED_GAME': fence_games['linked'].full_path(),
      'PLAIN_GAME': fence_games['plain'].full_path(),
    },
    depends: [passclock_cli, inject_library, fence_games['linked'], fence_games['plain']],
    timeout: 120,
  )

  stall_games = {}
  foreach name, arguments : {'linked': [], 'plain': ['-DPCLK_DISABLE']}
    stall_games += {
      name: executable('stall-game-' + name, 'stall_game.c', c_args: arguments, dependencies: headless_gl_dep),
    }
  endforeach
  stall_test = executable('test-gl-stall', 'test_stall.c', '../samples/sample_run.c', dependencies: test_dep)
  stall_clock = shared_module('stall-runnable-clock', '../pacing/runnable_clock.c')
  stall_options = {
    'env': gl_test_environment + {
      'PASSCLOCK_CLI': passclock_cli.full_path(),
      'LINKED_GAME': stall_games['linked'].full_path(),
      'PLAIN_GAME': stall_games['plain'].full_path(),
      'SCREEN': '320x240',
      'RUNNABLE_CLOCK': stall_clock.full_path(),
    },
    'depends': [passclock_cli, inject_library, stall_clock, stall_games['linked'], stall_games['plain']],
    'suite': 'timing',
    'timeout': 120,
  }
  test('gl-stall', stall_test, args: 'stall', kwargs: stall_options)
  test('gl-glthread', with_display, args: ['wayland', stall_test, 'glthread'], is_parallel: false, kwargs: stall_options)
endif
