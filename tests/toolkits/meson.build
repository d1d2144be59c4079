test('snapshot', executable('test-snapshot', 'test_snapshot.c', dependencies: fixture_dep), suite: 'core')

# The toolkits are looked up with the samples. run-current-toolkits tests SDL3.
if 'sample-minimal' not in sample_programs
  subdir_done()
endif

if glfw_dep.found()
  test(
    'glfw',
    with_display,
    args: [
      'x11',
      executable('test-glfw', 'test_toolkit.c', 'toolkit_glfw.c', dependencies: [test_dep, glfw_dep]),
    ],
    # GLFW and the drivers leak, and no suppression can match a library that they have unloaded.
    env: {'LSAN_OPTIONS': 'detect_leaks=0'},
    suite: 'toolkits',
    timeout: 120,
  )
  test(
    'glfw-mock',
    executable(
      'test-glfw-mock',
      'test_glfw_mock.c',
      dependencies: [test_dep, glfw_dep.partial_dependency(compile_args: true, includes: true)],
    ),
    suite: 'toolkits',
  )
endif

if have_imgui
  test(
    'imgui',
    executable(
      'test-imgui',
      'test_imgui.cpp',
      cpp_args: cpp23_args,
      dependencies: [passclock_dep, cmocka_dep, imgui_dep],
    ),
    suite: 'toolkits',
  )
endif

if 'sample-imgui' in sample_programs
  test(
    'sample imgui',
    with_display,
    args: ['x11', files('check-sample'), sample_programs['sample-imgui']],
    env: {'LSAN_OPTIONS': 'detect_leaks=0', 'LP_NUM_THREADS': '1'},
    suite: 'toolkits',
    timeout: 120,
  )
endif
