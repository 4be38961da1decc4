# `make images` redraws the manual's figures, by editing and running the scripts that reports keep.
IMAGE_WORK = $(BUILD)/images
IMAGE_REPORT = --output $(IMAGE_WORK)/report.html --keep $(IMAGE_WORK)

# $(call draw_image,FIGURE,IMAGE,TITLE,WIDTH,HEIGHT)
define draw_image
sed -i -e 's|^# set title .*|set title "$(strip $3)"|' \
    -e 's|^canvas_width = .*|&; canvas_width = $4; canvas_height = $5|' $(IMAGE_WORK)/$1.gp
gnuplot $(IMAGE_WORK)/$1.gp
cp $(IMAGE_WORK)/$1.svg docs/images/$2.svg
endef

.PHONY: images
images: $(BUILD)/goodput
	mkdir -p $(IMAGE_WORK)
	$< report --nodes 256 --gpu h100 $(IMAGE_REPORT)
	$(call draw_image,options-alltoall_perf,buy,All-to-all on 256 H100 nodes: the fabrics compared,680,380)
	grep -E '^(case|cx7-ndr-mit-b200-to-host-write-sweep),' data/nodes.csv >$(IMAGE_WORK)/runs.csv
	$< calibrate $(IMAGE_WORK)/runs.csv --folds 0 --output $(IMAGE_WORK)/site.ini >/dev/null
	$< report $(IMAGE_WORK)/runs.csv --profile $(IMAGE_WORK)/site.ini $(IMAGE_REPORT)
	$(call draw_image,size-goodput,calibrate,\
	    ib_write_bw from a B200 over NDR: a published run and the fitted model,680,380)
	$< report --link NDR --pcie gen5x16 --peer-pcie gen5x8 $(IMAGE_REPORT)
	$(call draw_image,ladder,explain,NDR with one slot trained at x8: where the rate goes,680,340)
	$< accept data/examples/fleet.csv --link HDR $(IMAGE_REPORT) >/dev/null || test $$? = 3
	$(call draw_image,fleet-group-1,accept,A made-up delivery of HDR nodes: two fail,680,380)
	$< report --scenario data/examples/long-cable.ini data/examples/long-cable.csv $(IMAGE_REPORT)
	$(call draw_image,cable,long-cable,4xQDR between two sites: goodput against cable length,680,420)
	$< report --server hgx-a100 --adapters 3 --processes 3 $(IMAGE_REPORT)
	$(call draw_image,node,node,HGX A100: three adapters stream from host memory,600,canvas_height + 40)
