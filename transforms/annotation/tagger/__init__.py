"""One small encoder with heads for triggers, arguments, frames, EDUs and subevents."""
