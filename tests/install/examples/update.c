#include "tests/install/examples/check.h"

void step_physics(void)
{
}

int load_chunks(void)
{
    return 1;
}

static void run_frame(void)
{
    update(100);
}

int main(void)
{
    pclk_init(NULL);
    run_frames(run_frame);
    assert_measured("update/physics");
    assert_measured("render/triangles");
}
