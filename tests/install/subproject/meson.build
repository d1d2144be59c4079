project('game', 'c', default_options: ['c_std=c11', 'default_library=static'])
executable(
  'game',
  'minimal.c',
  dependencies: [dependency('passclock'), dependency('sdl2'), dependency('gl')],
)
