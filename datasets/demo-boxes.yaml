# Seeded scenes of drawn hands with YOLO boxes. With no address, they are drawn on first use.
credit: drawn by arsl
licence: Apache-2.0
note: The pictures are drawn, not photographed. Scores on them say nothing about real signing.
boxes: true
