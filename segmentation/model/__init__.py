"""The saved model and the segmentation that applying it gives."""
