# ../fuzz builds these, with clang.
foreach name, dep : {
  'commands': declare_dependency(dependencies: fixture_dep, link_args: '-Wl,--wrap=open64'),
  'files': [test_dep, cli_dep],
  'live': cli_dep,
}
  executable(
    'fuzz-' + name,
    name + '.c',
    dependencies: dep,
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endforeach
