if not on_linux
  subdir_done()
endif

child_dep = declare_dependency(
  link_with: static_library('passclock-test-child', 'child.c', dependencies: test_dep),
)
fault_injector_dep = declare_dependency(
  sources: 'allocation_fault_injector.c',
  link_args: [
    '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free,--wrap=mmap64,--wrap=munmap',
    '-Wl,--wrap=pthread_create,--wrap=pthread_join,--wrap=pthread_key_create',
  ],
)
fault_test = {'suite': 'faults', 'timeout': 300}

foreach name, dep : {
  'allocations': fault_injector_dep,
  'disks': [],
  'process': declare_dependency(link_args: '-Wl,--wrap=pthread_mutex_unlock'),
}
  program = executable('test-' + name, 'test_@0@.c'.format(name), dependencies: [child_dep, fixture_dep, dep])
  test('faults-' + name, program, kwargs: fault_test)
endforeach

module_deps = {'STATIC': inner_dep}
if get_option('default_library') != 'static'
  module_deps += {'SHARED': passclock_dep}
endif
modules = []
module_paths = {}
foreach kind, dep : module_deps
  modules += shared_module('module-' + kind.to_lower(), 'module.c', dependencies: dep)
  module_paths += {kind + '_MODULE': modules[-1].full_path()}
endforeach
test(
  'faults-unloading',
  executable('test-unloading', 'test_unloading.c', dependencies: [child_dep, test_dep]),
  env: module_paths,
  depends: modules,
  kwargs: fault_test,
)

graphics_deps = have_headless_gl ? {'gl': headless_gl_dep} : {}
if have_vulkan
  graphics_deps += {'vulkan': vulkan_game_dep}
endif
foreach api, dep : graphics_deps
  program = executable(
    'test-graphics-' + api,
    'test_graphics.c',
    'graphics_@0@.c'.format(api),
    dependencies: [dep, fault_injector_dep],
  )
  test('faults-' + api, program, env: {'LP_NUM_THREADS': '1'}, kwargs: fault_test)
endforeach

if not have_cli
  subdir_done()
endif
subdir('fuzzers')

is_sanitized = get_option('b_sanitize') != 'none'
# A sanitizer must be the one to replace malloc.
can_replace_malloc = have_inject and not is_sanitized and cc.has_function('_dl_find_object')
if can_replace_malloc
  preloaded_fault_injector = shared_module('preloaded-fault-injector', 'preloaded_fault_injector.c')
  test_injected = executable('test-injected', 'test_injected.c', dependencies: [child_dep, test_dep])
endif

foreach api : ['gl', 'vulkan']
  if 'sample-' + api not in sample_programs
    continue
  endif
  plain_sample = sample_programs['sample-@0@-plain'.format(api)]
  required_programs = {'linked': [passclock_cli, sample_programs['sample-' + api]]}
  if have_inject
    required_programs += {'injected': [passclock_cli, plain_sample, inject_library]}
  endif
  foreach mode, programs : required_programs
    test(
      'soak-@0@-@1@'.format(api, mode),
      with_display,
      args: ['x11', files('soak'), meson.project_build_root(), api, mode, '8'],
      # A sanitizer quarantines freed memory, and finds leaks in the driver and D-Bus.
      env: is_sanitized ? {'SOAK_GROWTH_KIB': '1000000', 'LSAN_OPTIONS': 'detect_leaks=0'} : {},
      depends: programs,
      kwargs: long_test + {'suite': ['long', 'soak']},
    )
  endforeach
  if can_replace_malloc
    test(
      'faults-injected-' + api,
      with_display,
      args: ['x11', test_injected],
      env: {
        'PASSCLOCK_CLI': passclock_cli.full_path(),
        'SAMPLE': plain_sample.full_path(),
        'FAULT_INJECTOR': preloaded_fault_injector.full_path(),
        'LP_NUM_THREADS': '1',
      },
      depends: [required_programs['injected'], preloaded_fault_injector],
      kwargs: long_test,
    )
  endif
endforeach
