# Checks that need no installation. `run` has the others.
check_library = find_program('libraries.py')
libraries = {'static': inner_library}
if get_option('default_library') == 'shared'
  libraries += {'shared': passclock_library}
endif
if have_inject
  libraries += {'inject': inject_library}
endif
foreach kind, file : libraries
  test(kind + ' library', check_library, args: [kind, file], suite: 'install')
endforeach

if sdl2_dep.found() and have_vulkan and find_program('clang-22', required: false).found()
  compile_check = find_program('compile.py')
  test('docs compile', compile_check, args: 'docs', suite: 'install', timeout: 900)
  # The headers take 300 compiler runs.
  test('headers compile', compile_check, args: 'headers', kwargs: long_test)
  # A program without a sanitizer cannot load a library that has one.
  if have_gl and get_option('default_library') == 'shared' and get_option('b_sanitize') == 'none'
    test(
      'docs run',
      with_display,
      args: ['x11', files('compile.py'), 'run', meson.project_build_root()],
      depends: passclock_library,
      kwargs: long_test,
    )
  endif
endif
