from hypothesis import strategies as st

from boxtrail.geometry import Box, Size

SIZE = Size(640, 360)
boxes = st.builds(
    Box, st.floats(0, 500), st.floats(0, 250), st.floats(1.5, 140), st.floats(1.5, 110)
)
