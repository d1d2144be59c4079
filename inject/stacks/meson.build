# The game's side. It is a library of its own because the command line shares the channel's code,
# and so does a game that links passclock.
stacks_client_library = static_library(
  'passclock-stacks-client',
  files('channel.c', 'client.c', 'sampler.c'),
  dependencies: inner_dep,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
# The signal handler's calls must not be bound lazily, which takes kilobytes of stack.
stacks_client_dep = declare_dependency(
  link_with: stacks_client_library,
  link_args: '-Wl,-z,now',
  dependencies: inner_dep,
)
