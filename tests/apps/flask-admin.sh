#!/usr/bin/env bash
# Flask-Admin 1.5 (old) and 2.0 (new), each with its default theme. Open /admin/. There is no login.
set -euo pipefail
source "$(dirname "$0")/common.sh"

if [[ $VERSION == old ]]; then
  app from_pypi Flask-Admin==1.5.8 'Flask<2.1' 'Werkzeug<2.1' 'Jinja2<3.1' 'WTForms<3' 'Flask-SQLAlchemy<3' 'SQLAlchemy<1.4' 'setuptools<80'
else
  app from_pypi Flask-Admin==2.0.2 Flask-SQLAlchemy==3.1.1 'SQLAlchemy<2.1'
fi

cat >shop.py <<'PY'
import os, sys
from flask import Flask
from flask_admin import Admin
from flask_admin.contrib.sqla import ModelView
from flask_sqlalchemy import SQLAlchemy

app = Flask(__name__)
app.config.update(SECRET_KEY="drift-test-only", SQLALCHEMY_TRACK_MODIFICATIONS=False,
                  SQLALCHEMY_DATABASE_URI="sqlite:///" + os.path.abspath("shop.db"))
db = SQLAlchemy(app)

class Product(db.Model):
    id = db.Column(db.Integer, primary_key=True)
    name = db.Column(db.String(80), nullable=False)
    department = db.Column(db.String(80))
    price = db.Column(db.Integer)

class Products(ModelView):
    column_searchable_list = ["name"]
    column_filters = ["department", "price"]
    can_view_details = can_export = True

Admin(app, name="Shop").add_view(Products(Product, db.session))
with app.app_context():
    db.create_all()
    for name, department, price in [("Trail Mug", "Kitchen", 12), ("Camp Stove", "Kitchen", 65), ("Dome Tent", "Shelter", 240),
                                    ("Tarp", "Shelter", 30), ("Head Torch", "Light", 25)]:
        db.session.add(Product(name=name, department=department, price=price))
    db.session.commit()
app.run("127.0.0.1", int(sys.argv[1]))
PY
exec "$DIR/bin/python" shop.py "$PORT"
