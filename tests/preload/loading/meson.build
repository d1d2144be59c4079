# The hosts find the modules by file name, through their own RUNPATH.
loading_dep = declare_dependency(include_directories: private_include, dependencies: dl_dep)
own_names = shared_library('own-names', 'own_names.c', dependencies: loading_dep)
loading_targets = [
  own_names,
  shared_library('game-plugin', 'game_plugin.c', dependencies: headless_gl_dep),
  executable('launcher', 'launcher.c', dependencies: loading_dep),
]

# The first pair is bound lazily. The second has a read-only GOT, no PLT and the older hash table,
# and its symbol table shares a page with code.
foreach id, options : {
  '1': {'compile': [], 'link': ['-Wl,-z,lazy,--hash-style=gnu']},
  '2': {'compile': ['-fno-plt'], 'link': ['-Wl,-z,now,-z,relro,-z,noseparate-code,--hash-style=sysv']},
}
  stub_egl = shared_library(
    'stub-egl' + id,
    'stub_egl.c',
    c_args: '-DSTUB_ID=' + id,
    link_args: options['link'],
    dependencies: loading_dep,
  )
  loading_targets += shared_library(
    'renderer' + id,
    'renderer.c',
    c_args: options['compile'],
    link_args: options['link'],
    link_with: stub_egl,
    dependencies: loading_dep,
  )
endforeach

foreach name, options : {
  'host': {},
  'host-linked': {'c_args': '-DHAS_LINKED_MODULE', 'link_with': own_names},
  'host-builtin': {'c_args': '-DHAS_LINKED_MODULE', 'sources': 'own_names.c', 'export_dynamic': true},
  'host-gprof': {'link_args': '-pg', 'export_dynamic': true},
}
  loading_targets += executable(name, 'host.c', build_rpath: '$ORIGIN', dependencies: loading_dep, kwargs: options)
endforeach

loading_environment = preload_environment + {'MODULES': meson.current_build_dir()}
if 'IS_SANITIZED' in preload_environment # the sanitizer's dlopen ignores its caller's RUNPATH
  loading_environment += {'LD_LIBRARY_PATH': meson.current_build_dir()}
endif
test(
  'preload-loading',
  executable('test-preload-loading', 'test_loading.c', dependencies: injected_dep),
  env: loading_environment,
  depends: [passclock_cli, inject_library] + loading_targets,
  timeout: 180,
)
