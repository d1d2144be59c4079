/* Compiled with -finstrument-functions. */
void call_functions(int count);

__attribute__((noinline)) static void do_nothing(void)
{
}

void call_functions(int count)
{
    for (int i = 0; i < count; i++)
        do_nothing();
}
