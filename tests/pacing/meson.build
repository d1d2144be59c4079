if not have_inject
  subdir_done()
endif

runnable_clock = shared_module('runnable-clock', 'runnable_clock.c')
test_pacing = executable(
  'test-pacing',
  'test_pacing.c',
  '../layer/harness.c',
  dependencies: [test_dep, cli_dep],
)

foreach api, can_inject : {'gl': have_gl_preload, 'vulkan': have_layer}
  if not can_inject or 'sample-' + api not in sample_programs
    continue
  endif
  linked = sample_programs['sample-' + api]
  plain = sample_programs['sample-@0@-plain'.format(api)]
  pacing_environment = sample_test['env'] + {
    'SAMPLE': linked.full_path(),
    'SAMPLE_PLAIN': plain.full_path(),
    'RUNNABLE_CLOCK': runnable_clock.full_path(),
    'SCREEN': '320x240',
  }
  foreach display : ['x11', 'wayland']
    pacing_test = {
      'args': [display, test_pacing],
      'depends': [passclock_cli, inject_library, runnable_clock, linked, plain],
    }
    test(
      'pacing-@0@-@1@'.format(api, display),
      with_display,
      env: pacing_environment,
      # A refresh interval cannot be scaled to the host, so other tests must not lengthen a frame.
      is_parallel: display == 'x11',
      suite: 'timing',
      timeout: 300,
      kwargs: pacing_test,
    )
    test(
      'pacing-agreement-@0@-@1@'.format(api, display),
      with_display,
      env: pacing_environment + long_environment,
      is_parallel: false,
      kwargs: pacing_test + long_test,
    )
  endforeach
endforeach
