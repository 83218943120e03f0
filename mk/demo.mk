# make demo crashes a small threaded program, and prints its stacks.

.PHONY: demo

demo: all
	@mkdir -p $(BUILD)/demo
	@$(CC) -O2 -g -pthread -D_GNU_SOURCE test/cores/shop.c -o $(BUILD)/demo/shop
	@cd $(BUILD)/demo && $(CURDIR)/test/cores/crash ./shop
	$(BUILD)/corewalk $(BUILD)/demo/core $(BUILD)/demo/shop
