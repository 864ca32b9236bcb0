"""MQTT, the recorder and the display."""
