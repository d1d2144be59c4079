project(
  'passclock',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  # c2x is Meson 1.0's name for C23.
  default_options: ['c_std=c2x', 'warning_level=3', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
oldest_compiler = cc.get_id() == 'gcc' ? '16' : '22'
if cc.get_id() not in ['gcc', 'clang'] or cc.version().version_compare('<' + oldest_compiler)
  error('passclock is C23, and needs GCC 16 or Clang 22; this is', cc.get_id(), cc.version())
endif
# A game's -Dc_std reaches its subprojects in later versions of Meson.
if get_option('c_std') not in ['c2x', 'c23', 'gnu2x', 'gnu23']
  add_project_arguments('-std=c23', language: 'c')
endif
# Meson 1.0's cpp_std stops at C++20.
cpp23_args = ['-std=c++23']
on_linux = host_machine.system() == 'linux'
on_windows = host_machine.system() == 'windows'

# A game that has passclock as a subproject gets only the libraries, unless it asks for more.
wants = {}
foreach part : ['cli', 'inject', 'samples', 'tests']
  wants += {part: get_option(part).disable_auto_if(meson.is_subproject())}
endforeach

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DPCLK_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-Wconversion',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wmissing-prototypes',
    '-Wformat=2',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
  ),
  on_windows ? '-Wno-float-conversion' : [], # MinGW's isnan sets it off
  language: 'c',
)

public_include = include_directories('include')
private_include = include_directories('.', 'include')
libc_deps = on_windows ? [] : [dependency('threads'), cc.find_library('m', required: false)]
sdl2_dep = dependency('sdl2', required: wants['samples'], include_type: 'system')

# Each directory adds its sources, and any header-only dependencies, to the one library. It uses
# only those before it.
library_sources = []
library_deps = []
subdir('include/passclock')
subdir('os')
subdir('util')
subdir('model')
subdir('cpu')
subdir('gpu')
subdir('analysis')
subdir('export')
subdir('overlay')
subdir('backends')
subdir('session')
subdir('api')

only_static = get_option('default_library') == 'static'
consumer_args = on_windows and only_static ? ['-DPCLK_STATIC'] : []

# Compiled once. The tests, the command line and the injected library link it for its inner names.
inner_library = static_library(
  'passclock-inner',
  library_sources,
  c_args: ['-DPCLK_BUILDING', consumer_args, cc.get_supported_arguments('-fno-semantic-interposition')],
  include_directories: private_include,
  dependencies: [libc_deps, library_deps],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
inner_dep = declare_dependency(
  link_with: inner_library,
  compile_args: '-DPCLK_STATIC',
  include_directories: private_include,
  dependencies: libc_deps,
)

# nodelete: thread-exit and fork hooks point into the library, so dlclose must leave it mapped.
guest_link_args = cc.get_supported_link_arguments(
  on_windows ? '-static-libgcc' : ['-Wl,--exclude-libs,ALL', '-Wl,-z,nodelete'],
)
passclock_library = library(
  'passclock',
  objects: inner_library.extract_all_objects(recursive: true),
  dependencies: libc_deps,
  link_args: guest_link_args,
  version: meson.project_version(),
  install: true,
)
passclock_dep = declare_dependency(
  link_with: passclock_library,
  compile_args: consumer_args,
  include_directories: public_include,
)
meson.override_dependency('passclock', passclock_dep)
pkgconfig = import('pkgconfig')
pkgconfig.generate(
  passclock_library,
  description: 'A frame profiler for games',
  extra_cflags: consumer_args,
)

subdir('functions')
have_inject = false
if wants['inject'].allowed()
  subdir('inject')
endif
sample_programs = {}
if wants['samples'].allowed()
  subdir('samples')
endif
subdir('cli')
subdir('packaging')
subdir('tests')
if on_linux and wants['tests'].allowed()
  subdir('bench')
endif
