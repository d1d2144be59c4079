# The manifest lies two directories below the library, in the build tree and installed alike. The
# loader only looks there when `passclock run` adds the library's directory to XDG_DATA_DIRS.
configure_file(
  input: 'passclock.json.in',
  output: 'passclock.@0@.json'.format(host_machine.cpu_family()),
  configuration: {
    'ARCH': host_machine.cpu_family(),
    'BITS': cc.sizeof('void *') * 8,
    'LIBRARY': 'lib@0@.so'.format(inject_name),
  },
  install_dir: inject_install_dir / 'vulkan' / 'implicit_layer.d',
)
