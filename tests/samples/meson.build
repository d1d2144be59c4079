if not have_cli or sample_programs.keys().length() == 0
  subdir_done()
endif

sample_test_dep = declare_dependency(
  link_with: static_library('sample-run', 'sample_run.c', dependencies: test_dep),
  dependencies: test_dep,
)
sample_test = {
  'env': {
    'SAMPLES': meson.project_build_root() / 'samples',
    'PASSCLOCK_CLI': passclock_cli.full_path(),
    # The loads are sized for the software drivers. With one thread they keep a steady speed; with
    # more, the same pass really is slower after a sleep.
    'LIBGL_ALWAYS_SOFTWARE': '1',
    'VK_LOADER_DRIVERS_SELECT': '*lvp*',
    'LP_NUM_THREADS': '1',
    # SDL and the drivers leak, and no suppression can match a library that they have unloaded.
    'LSAN_OPTIONS': 'detect_leaks=0',
  },
  'depends': [passclock_cli],
  'timeout': 240,
}
foreach name, program : sample_programs
  sample_test += {'depends': sample_test['depends'] + program}
endforeach

test_linked = executable('test-linked', 'test_linked.c', dependencies: sample_test_dep)
foreach api : ['gl', 'vulkan']
  if 'sample-' + api in sample_programs
    test(
      'sample ' + api,
      with_display,
      args: ['x11', test_linked, api],
      suite: 'samples',
      kwargs: sample_test,
    )
  endif
endforeach

if 'sample-minimal' in sample_programs and 'sample-vulkan' in sample_programs
  test_programs = executable(
    'test-programs',
    'test_programs.c',
    c_args: 'sample-gl-functions' in sample_programs ? '-DHAVE_FUNCTIONS_SAMPLE' : [],
    dependencies: [sample_test_dep, dependency('stb', include_type: 'system')],
  )
  test(
    'sample programs',
    with_display,
    args: ['x11', test_programs],
    suite: 'samples',
    kwargs: sample_test,
  )
endif
