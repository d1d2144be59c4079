# A lit scene with four stutters: a shader compile, a script loop, a sleep and a texture upload.
extends Spatial

const STALL_MS = 400
const IMAGE_SIZE = 4096
const WATER_SHADER = """
shader_type spatial;
void fragment() {
    float height = 0.0;
    for (int i = 1; i < 24; i++)
        height += sin(UV.x * float(i) + TIME) * cos(UV.y * float(i)) / float(i);
    ALBEDO = vec3(0.1, 0.3, 0.6 + 0.2 * height);
}
"""

var cubes = []
var image = Image.new()
var textures = []
var frame = 0


func _ready():
	var camera = Camera.new()
	camera.translation = Vector3(0, 0, 6)
	add_child(camera)
	add_child(DirectionalLight.new())
	for index in range(5):
		var cube = MeshInstance.new()
		cube.mesh = CubeMesh.new()
		cube.translation = Vector3(3 * index - 6, 0, 0)
		add_child(cube)
		cubes.append(cube)
	image.create(IMAGE_SIZE, IMAGE_SIZE, false, Image.FORMAT_RGBA8)
	image.fill(Color.blue)


func _process(delta):
	for cube in cubes:
		cube.rotate_y(delta)
	frame += 1
	match frame:
		60:
			add_water_material()
		90:
			run_script_loop()
		110:
			OS.delay_msec(STALL_MS)
		130:
			upload_textures()
		150:
			get_tree().quit()


func add_water_material():
	var material = ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = WATER_SHADER
	cubes[2].material_override = material


func run_script_loop():
	var end_ms = OS.get_ticks_msec() + STALL_MS
	var total = 0.0
	while OS.get_ticks_msec() < end_ms:
		for index in range(10000):
			total += sqrt(index)
	return total


func upload_textures():
	for _index in range(4):
		var texture = ImageTexture.new()
		texture.create_from_image(image, 0)
		textures.append(texture)
