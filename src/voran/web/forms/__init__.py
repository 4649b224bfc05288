"""The forms of the web app. An action is a form that changes one company."""
