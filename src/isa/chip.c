#include "isa/chip.h"

const ChipMap chip_maps[CHIP_COUNT] = {
    [CHIP_GPU] = {.name = "GPU",
                  .ram = 0xF03000,
                  .ram_end = 0xF04000,
                  .local = 0xF02000,
                  .local_end = 0xF08000,
                  .control_space = 0xF02000,
                  .control_end = 0xF02200,
                  .control = 0xF02100,
                  .vectors = 5,
                  .enables = 0x001F0},
    [CHIP_DSP] = {.name = "DSP",
                  .ram = 0xF1B000,
                  .ram_end = 0xF1D000,
                  .local = 0xF18000,
                  .local_end = 0xF20000,
                  .control_space = 0xF1A000,
                  .control_end = 0xF1A200,
                  .control = 0xF1A100,
                  .vectors = 6,
                  .enables = 0x101F0},
};
