target_sources(blaslift PRIVATE os/watch.c os/watch_kernel.c os/watch_proc.c os/dma_risk.c)
target_sources(blaslift PRIVATE
  os/file_io.c os/log.c os/nvblas.c os/report.c os/report_file.c os/report_format.c
  os/resources.c os/settings.c os/settings_table.c os/text.c)
