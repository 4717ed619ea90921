/* The published speeds of NVIDIA's cards, by name. */
#ifndef BLASLIFT_CLIENT_CARD_TABLE_H
#define BLASLIFT_CLIENT_CARD_TABLE_H

#include "engine/backend.h"

/* Takes a name as the driver gives it or as people type it. Leaves `speed` alone if false. */
bool card_is_known(const char *name, struct card_speed *speed);

/* A name that is not known gets the speed of a slow card. It follows BLASLIFT_DOUBLE=native. */
struct card_speed card_speed_by_name(const char *name);

#endif
