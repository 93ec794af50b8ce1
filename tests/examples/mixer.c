/* The DSP mixer. `amount` is the number of samples that it was assembled to play. */
#include "examples/cases.h"

enum { VOICES = 0xF1B800, RING = 0xF1B900, WAVES = 0xF1C000, L_I2S = 0xF1A148, R_I2S = 0xF1A14C };
enum { VOICE_COUNT = 4, WAVE_LENGTH = 256 };

typedef struct Voice {
    uint32_t wave, phase, step;
    int32_t volume;
} Voice;

/* Loads random voices, loud enough to clip, and returns their mix. */
static const int32_t *load_and_mix(Job *job)
{
    Voice voices[VOICE_COUNT];
    int32_t waves[VOICE_COUNT][WAVE_LENGTH];
    for (uint32_t i = 0; i < VOICE_COUNT; i++) {
        voices[i].wave = WAVES + i * (uint32_t)sizeof *waves;
        voices[i].phase = (uint32_t)job_random(job, 0, INT32_MAX);
        voices[i].step = (uint32_t)job_random(job, 1 << 22, 1 << 26);
        voices[i].volume = job_random(job, 64, 256);
        for (int at = 0; at < WAVE_LENGTH; at++)
            waves[i][at] = job_random(job, INT16_MIN, INT16_MAX);
    }
    job_load_longs(job, VOICES, voices, sizeof voices);
    job_load_longs(job, WAVES, waves, sizeof waves);

    int32_t *mix = ARENA_NEW(&job->sandbox->arena, int32_t, job->amount);
    for (int at = 0; at < job->amount; at++) {
        int32_t sum = 0;
        for (int i = 0; i < VOICE_COUNT; i++) {
            sum += waves[i][voices[i].phase >> 24] * voices[i].volume;
            voices[i].phase += voices[i].step;
        }
        sum = (sum - (int32_t)((uint32_t)sum % 256)) / 256;
        mix[at] = sum < INT16_MIN ? INT16_MIN : sum > INT16_MAX ? INT16_MAX : sum;
    }
    return mix;
}

static void expect_played(const Job *job, const int32_t *mix)
{
    uint32_t next = 0;
    for (int at = 0; at < job->amount; at++) {
        job_expect_store(job, &next, L_I2S, (uint32_t)mix[at]);
        job_expect_store(job, &next, R_I2S, (uint32_t)mix[at]);
    }
    assert_int_equal(job->stores.count, next);
}

/* Every sample reaches the DACs, whether the ring runs full or empty. The periods are primes, so
 * that interrupts come at every place in the loop. */
void check_mixer(Job *job)
{
    const int32_t *mix = load_and_mix(job);
    job_run(job, "--interrupt=1:601", RING, 4);
    expect_played(job, mix);
    job_run(job, "--interrupt=1:127", RING, 4);
    expect_played(job, mix);
}

/* The time of the mixing, without the wait for the DACs. */
void check_mixer_block(Job *job)
{
    const int32_t *mix = load_and_mix(job);
    uint32_t size = 4 * (uint32_t)job->amount;
    job_run(job, "--interrupt=1:600 --until=drain", RING, size);
    job_expect_longs(job, RING, mix, size);
}
