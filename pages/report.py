from markerscope.dashboard.widgets.layout import open_page

open_page("report")
