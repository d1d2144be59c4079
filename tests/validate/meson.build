foreach name : ['affinity', 'sequential']
  test(
    'validate ' + name,
    executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [test_dep, cli_dep]),
  )
endforeach

validate_simulated_test = executable(
  'test_simulated',
  ['test_simulated.c', 'simulated_device.c'],
  link_with: fake_gpu_library,
  dependencies: [test_dep, cli_dep],
)
test('validate simulated', validate_simulated_test, timeout: 120)
test('validate error rates', validate_simulated_test, args: '20', kwargs: long_test)

validate_command_test = executable(
  'test_command',
  'test_command.c',
  dependencies: [test_dep, yajl_dep],
)
# Mesa, SDL and D-Bus leak when they are unloaded.
validate_environment = environment()
validate_environment.append('ASAN_OPTIONS', 'detect_leaks=0', separator: ':')
foreach api, is_built : {'gl': validate_has_gl, 'vulkan': validate_has_vulkan}
  if is_built
    test(
      'validate @0@ driver'.format(api),
      executable(
        'test_driver_' + api,
        'test_driver.c',
        c_args: '-DDEVICE_API=@0@_device_api'.format(api),
        dependencies: [test_dep, cli_dep],
      ),
      env: validate_environment,
      is_parallel: false, # it discards the samples that other tests would preempt
      timeout: 400,
    )
    foreach scope, options : {'command': {'timeout': 120}, 'full': long_test}
      test(
        'validate @0@ @1@'.format(api, scope),
        validate_command_test,
        args: [passclock_cli.full_path(), with_display.full_path(), api, scope],
        depends: passclock_cli,
        env: validate_environment,
        is_parallel: scope == 'command',
        kwargs: options,
      )
    endforeach
  endif
endforeach
