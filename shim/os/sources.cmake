target_sources(blaslift PRIVATE os/watch.c os/watch_kernel.c os/watch_proc.c os/dma_risk.c)
