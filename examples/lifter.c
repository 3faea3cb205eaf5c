/* The window lifter of door.req as a programmer might write it, to be tested with `assay test --against`.
 * With -DRACE it has a bug: a press of the switch is heard before a jam in the same tick. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum { REST, UP, DOWN } Motion;
typedef enum { STILL, CLOSING, OPENING, REVERSING } Phase;

typedef struct {
  Phase phase;
  Motion button;
  int height;
} Lifter;

static Phase next_phase(const Lifter *lifter, int is_jammed) {
#ifdef RACE
  if (lifter->phase != REVERSING && lifter->button == UP && is_jammed) return CLOSING;
#endif
  if (lifter->phase == REVERSING) return lifter->height == 0 ? STILL : REVERSING;
  if (is_jammed) return REVERSING;
  if (lifter->phase == CLOSING) return lifter->height == 40 || lifter->button == DOWN ? STILL : CLOSING;
  if (lifter->phase == OPENING) return lifter->height == 0 || lifter->button == UP ? STILL : OPENING;
  if (lifter->button == UP && lifter->height < 40) return CLOSING;
  return lifter->button == DOWN && lifter->height > 0 ? OPENING : STILL;
}

/* The rest speaks the protocol: one line in, one line out. */

static const char *value_of(const char *line, const char *port) {
  const char *found = strstr(line, port);
  return found ? found + strlen(port) : NULL;
}

int main(void) {
  static const char *const commands[] = {"motor=Rest", "motor=Up", "motor=Down", "motor=Down"};
  Lifter lifter = {STILL, REST, 0};
  char line[256];
  while (fgets(line, sizeof line, stdin)) {
    if (strncmp(line, "reset", 5) == 0) {
      lifter = (Lifter){STILL, REST, 0};
      puts(commands[STILL]);
    } else if (strncmp(line, "step", 4) == 0) {
      const char *button = value_of(line, " button=");
      const char *height = value_of(line, " height=");
      const Phase before = lifter.phase;
      if (button) lifter.button = *button == 'U' ? UP : *button == 'D' ? DOWN : REST;
      if (height) lifter.height = atoi(height);
      lifter.phase = next_phase(&lifter, value_of(line, " jam=") != NULL);
      puts(lifter.phase != before ? commands[lifter.phase] : "");
    } else {
      puts("skip");
    }
    fflush(stdout);
  }
  return 0;
}
