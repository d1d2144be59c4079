stacks_watcher_deps = [
  dependency('libdw', required: wants['cli'], include_type: 'system'),
  dependency('libelf', required: wants['cli'], include_type: 'system'),
  # Only __cxa_demangle is linked, so that the command needs no particular compiler's runtime.
  declare_dependency(link_args: '-l:libstdc++.a'),
]
have_stacks_watcher = is_variable('stacks_client_dep')
foreach dep : stacks_watcher_deps
  have_stacks_watcher = have_stacks_watcher and dep.found()
endforeach
if not have_stacks_watcher
  subdir_done()
endif

stacks_watcher_deps += stacks_client_dep
stacks_watcher_library = static_library(
  'passclock-stacks-watcher',
  files(
    'address_space.c',
    'breakdown.c',
    'call_tree.c',
    'dependency.c',
    'module.c',
    'process.c',
    'publish.c',
    'symbols.c',
    'threads.c',
    'unwind.c',
    'watcher.c',
  ),
  dependencies: stacks_watcher_deps,
)
stacks_watcher_dep = declare_dependency(
  link_with: stacks_watcher_library,
  dependencies: stacks_watcher_deps,
)
