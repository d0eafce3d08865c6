---
# Empty for the one that files/packages.sh names. Debian has only one.
gpu_driver_branch: ''
# Or open, or proprietary. With auto, the GPU's generation decides.
gpu_kernel_modules: auto
