struct queue { int items[8]; unsigned length; };
int queue_pop(struct queue *queue);
int queue_peek(struct queue *queue);
void queue_log(const char *what);
#define CLAMP(x) ((x) < 0 ? 0 : (x))
