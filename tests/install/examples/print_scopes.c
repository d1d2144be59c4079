#include "tests/install/examples/check.h"

int main(void)
{
    pclk_init(NULL);
    run_frames(run_physics_scope);
    assert_measured("update/physics");
    print_scopes();
    assert(ftell(stdout) > 0);
}
